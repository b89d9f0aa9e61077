"""Share the dome's oxygen bottles among the rooms that are short of air."""

import sys

# Oxygen levels are in litres per cubic metre of air.
SAFE_LEVEL = 195
TARGET_LEVEL = 210
BOTTLE_LITRES = 500


class Room:
    def __init__(self, name, volume, level):
        self.name = name
        self.volume = volume
        self.level = level

    def is_low(self):
        return self.level <= SAFE_LEVEL

    def missing_litres(self):
        return (TARGET_LEVEL - self.level) * self.volume

    def percent(self):
        return "{}.{}%".format(*divmod(self.level, 10))


def bottles_for(litres):
    return litres // BOTTLE_LITRES


def read_survey(lines):
    """Return the number of bottles in stock and the list of rooms."""
    stock = 0
    rooms = {}
    for line in lines:
        words = line.split()
        if not words:
            continue
        if words[0] == "bottles":
            stock += int(words[1])
        elif words[0] == "room":
            name, volume, level = words[1:]
            rooms[name] = Room(name, int(volume), int(level))
    return stock, list(rooms.values())


def dispatch(stock, rooms):
    """Yield the lines of the report."""
    for room in sorted(rooms, key=lambda room: (room.level, room.name)):
        verdict = "ok"
        if room.is_low():
            wanted = bottles_for(room.missing_litres())
            sent = min(wanted, stock)
            stock -= sent
            verdict = f"send {sent}"
            if sent < wanted:
                verdict += f", short {wanted - sent}"
        yield f"{room.name} {room.percent()} {verdict}"
    yield f"bottles left: {stock}"


def main():
    stock, rooms = read_survey(sys.stdin)
    for line in dispatch(stock, rooms):
        print(line)


if __name__ == "__main__":
    main()
