galley: 1931 Wh
ring: 30819 Wh
dock: 1417 Wh
bunks: 27420 Wh
total: 61587 Wh
