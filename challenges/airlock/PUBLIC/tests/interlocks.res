refused: pressure too high
refused: inner door is closed
refused: no door is open
inner door open
refused: inner door is open
refused: inner door is open
medic entered
refused: medic is in the chamber
refused: pilot is not in the chamber
inner door closed
refused: suits not checked
suits checked: 1
pressure 90 kPa
refused: pressure too low
refused: unknown command launch
