recalled 20 jam
short of 2 tofu
short of 9 jam
recalled 10 rice
recalled 19 jam
short of 14 jam
recalled 17 rice
42 rice 16 until 1
B12 rice 9 until 2
0E12 rice 11 until 5
1E3 tofu 20 until 7
portions: 56
