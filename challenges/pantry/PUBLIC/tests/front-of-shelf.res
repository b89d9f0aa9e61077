recalled 3 tofu
no lot Z9
B2 rice 9 until 5
portions: 9
