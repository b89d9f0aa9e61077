#!/bin/bash
# Airlock controller: reads commands on stdin and answers each with one line.

readonly FULL=100 INNER_MIN=95 OUTER_MAX=5 # kPa
readonly CAPACITY=3

pressure=$FULL
door=none  # the door that is open
checked=no # whether the suit check holds
chamber=() # badges, in order of entry

refuse() {
    echo "refused: $1"
}

in_chamber() {
    local badge
    for badge in "${chamber[@]}"; do
        [[ $badge == "$1" ]] && return 0
    done
    return 1
}

open_door() {
    [[ $door == none ]] || { refuse "$door door is open"; return; }
    if [[ $1 == inner ]]; then
        ((pressure >= INNER_MIN)) || { refuse "pressure too low"; return; }
        pressure=$FULL
    else
        ((pressure <= OUTER_MAX)) || { refuse "pressure too high"; return; }
        pressure=0
    fi
    door=$1
    echo "$1 door open"
}

close_door() {
    [[ $door == "$1" ]] || { refuse "$1 door is closed"; return; }
    door=none
    echo "$1 door closed"
}

pump() {
    local direction=$1 amount=$((10#$2))
    [[ $door == none ]] || { refuse "$door door is open"; return; }
    if [[ $direction == vent ]]; then
        if ((${#chamber[@]} > 0)) && [[ $checked == no ]]; then
            refuse "suits not checked"
            return
        fi
        pressure=$((amount > pressure ? 0 : pressure - amount))
    else
        pressure=$((pressure + amount > FULL ? FULL : pressure + amount))
    fi
    echo "pressure $pressure kPa"
}

enter() {
    [[ $door != none ]] || { refuse "no door is open"; return; }
    ! in_chamber "$1" || { refuse "$1 is in the chamber"; return; }
    ((${#chamber[@]} < CAPACITY)) || { refuse "chamber is full"; return; }
    chamber+=("$1")
    checked=no
    echo "$1 entered"
}

check_suits() {
    checked=yes
    echo "suits checked: ${#chamber[@]}"
}

leave() {
    local badge staying=()
    [[ $door != none ]] || { refuse "no door is open"; return; }
    in_chamber "$1" || { refuse "$1 is not in the chamber"; return; }
    for badge in "${chamber[@]}"; do
        [[ $badge == "$1" ]] || staying+=("$badge")
    done
    chamber=("${staying[@]}")
    echo "$1 left by the $door door"
}

report() {
    local badge list=
    for badge in "${chamber[@]}"; do
        list+=${list:+, }$badge
    done
    echo "$pressure kPa; open: $door; chamber: ${list:-empty}"
}

while read -r command argument || [[ -n $command ]]; do
    case $command in
        '') ;;
        open) open_door "$argument" ;;
        close) close_door "$argument" ;;
        vent | fill) pump "$command" "$argument" ;;
        enter) enter "$argument" ;;
        leave) leave "$argument" ;;
        check) check_suits ;;
        status) report ;;
        *) refuse "unknown command $command" ;;
    esac
done
