spoiled 42
recalled 3 rice
spoiled 0042
spoiled 1E3
spoiled 007
served 3 from C3
short of 2 tofu
0E12 jam 12 until 11
B12 jam 12 until 13
portions: 24
