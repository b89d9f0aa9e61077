short of 2 rice
portions: 0
