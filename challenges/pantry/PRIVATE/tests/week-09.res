recalled 15 rice
no lot B12
served 4 from C3
short of 3 rice
spoiled 42
spoiled 1E3
recalled 6 jam
0E12 tofu 9 until 8
0E77 tofu 2 until 10
007 tofu 5 until 14
portions: 16
