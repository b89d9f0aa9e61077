short of 12 jam
served 8 from 1E3
spoiled 42
spoiled 007
recalled 8 tofu
spoiled 1000
spoiled 7
no lot 007
spoiled 0E12
C3 tofu 7 until 10
B12 tofu 11 until 12
portions: 18
