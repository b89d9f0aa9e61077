short of 15 jam
served 4 from 0E12
recalled 5 tofu
spoiled 0E12
1000 rice 7 until 4
C3 tofu 15 until 4
B12 rice 2 until 7
1E3 jam 14 until 9
42 tofu 20 until 9
007 rice 6 until 9
portions: 64
