farm: 4650 Wh
lab: 35 Wh
galley: 5000 Wh
total: 9685 Wh
