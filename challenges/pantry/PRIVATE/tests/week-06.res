recalled 17 rice
no lot 0E12
served 2 from A7
short of 10 tofu
short of 11 tofu
recalled 1 jam
spoiled B12
spoiled 42
1000 rice 9 until 2
007 jam 6 until 7
1E3 rice 18 until 7
portions: 33
