bunks: 3441 Wh
lab: 400 Wh
galley: 23060 Wh
dock: 806 Wh
total: 27707 Wh
