recalled 12 tofu
no lot 1E3
short of 2 tofu
spoiled 0E12
spoiled 007
spoiled 0E77
spoiled A7
short of 15 jam
7 rice 5 until 8
42 tofu 2 until 9
C3 rice 7 until 14
portions: 14
