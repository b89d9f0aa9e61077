#0 temperature -3276.8
#1 temperature 3276.7
#2 temperature -0.1
#3 temperature 12.8
