# The daily energy budget of the dome's lamps.

function minute_of_day(clock,    parts) {
    split(clock, parts, ":")
    return parts[1] * 60 + parts[2]
}

function minutes_lit(on, off) {
    return (minute_of_day(off) - minute_of_day(on) + 1440) % 1440
}

NF == 0 || /^#/ { next }

{
    if (!($1 in watt_minutes))
        zones[++count] = $1
    watt_minutes[$1] += $2 * minutes_lit($3, $4)
}

END {
    for (i = 1; i <= count; i++) {
        watt_hours = int(watt_minutes[zones[i]] / 60)
        printf "%s: %d Wh\n", zones[i], watt_hours
        total += watt_hours
    }
    printf "total: %d Wh\n", total
}
