inner door open
field medic entered
inner door closed
refused: no door is open
refused: no door is open
inner door open
refused: field is not in the chamber
field medic left by the inner door
refused: field medic is not in the chamber
100 kPa; open: inner; chamber: empty
