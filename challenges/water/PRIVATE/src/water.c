/* The tanks of the water plant. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_TANKS 32
#define DRINKABLE 500
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define ROOM(tank) ((tank)->capacity - (tank)->litres)

struct tank {
    char name[32];
    uint32_t capacity, litres;
    uint64_t salt;
};

static struct tank tanks[MAX_TANKS];
static int tank_count;

static struct tank *read_tank(void)
{
    char name[32];
    if (scanf("%31s", name) == 1)
        for (int i = 0; i < tank_count; i++)
            if (strcmp(tanks[i].name, name) == 0)
                return &tanks[i];
    return NULL;
}

static uint32_t read_number(void)
{
    uint32_t number;
    return scanf("%" SCNu32, &number) == 1 ? number : 0;
}

static uint64_t salinity(const struct tank *tank)
{
    return tank->litres ? tank->salt / tank->litres : 0;
}

/* Returns the salt that leaves with the water. */
static uint64_t take(struct tank *tank, uint32_t litres)
{
    uint64_t salt = litres ? tank->salt * litres / tank->litres : 0;
    tank->litres -= litres;
    tank->salt -= salt;
    return salt;
}

static void declare(void)
{
    struct tank *tank = &tanks[tank_count];
    if (scanf("%31s %" SCNu32, tank->name, &tank->capacity) == 2)
        tank_count++;
}

static void fill(struct tank *tank)
{
    uint32_t litres = read_number();
    uint32_t per_litre = read_number();
    if (litres > ROOM(tank)) {
        printf("%s spills %" PRIu32 "\n", tank->name, litres - ROOM(tank));
        litres = ROOM(tank);
    }
    tank->litres += litres;
    tank->salt += (uint64_t)litres * per_litre;
}

static void pump(struct tank *from)
{
    struct tank *to = read_tank();
    uint32_t litres = read_number();
    litres = MIN(litres, MIN(from->litres, ROOM(to)));
    to->salt += take(from, litres);
    to->litres += litres;
    printf("pumped %" PRIu32 "\n", litres);
}

static void draw(struct tank *tank)
{
    uint32_t litres = read_number();
    if (salinity(tank) > DRINKABLE) {
        printf("%s is too salty\n", tank->name);
        return;
    }
    litres = MIN(litres, tank->litres);
    take(tank, litres);
    printf("drew %" PRIu32 "\n", litres);
}

static void show(void)
{
    for (const struct tank *tank = tanks; tank < tanks + tank_count; tank++)
        printf("%s %" PRIu32 "/%" PRIu32 " at %" PRIu64 " mg/l\n",
               tank->name, tank->litres, tank->capacity, salinity(tank));
}

int main(void)
{
    char command[8];
    while (scanf("%7s", command) == 1) {
        if (strcmp(command, "tank") == 0)
            declare();
        else if (strcmp(command, "fill") == 0)
            fill(read_tank());
        else if (strcmp(command, "pump") == 0)
            pump(read_tank());
        else if (strcmp(command, "draw") == 0)
            draw(read_tank());
        else
            show();
    }
    return 0;
}
