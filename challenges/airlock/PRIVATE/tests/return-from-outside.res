pressure 0 kPa
suits checked: 0
outer door open
scout entered
outer door closed
pressure 50 kPa
refused: suits not checked
pressure 100 kPa
inner door open
scout left by the inner door
100 kPa; open: inner; chamber: empty
