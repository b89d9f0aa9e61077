short of 3 rice
recalled 19 jam
spoiled C3
spoiled 007
spoiled 7
served 9 from 1000
served 1 from 1E3
short of 15 tofu
recalled 10 jam
1E3 rice 15 until 9
A7 jam 3 until 10
portions: 18
