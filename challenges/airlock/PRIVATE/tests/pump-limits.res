pressure 100 kPa
pressure 0 kPa
pressure 0 kPa
pressure 100 kPa
refused: unknown command purge
100 kPa; open: none; chamber: empty
