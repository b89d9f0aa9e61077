recalled 8 tofu
A1 jam 1 until 1
1000 rice 5 until 4
portions: 6
