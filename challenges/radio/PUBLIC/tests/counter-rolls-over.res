#253 temperature 1.0
#254 temperature 1.1
lost 2
#1 temperature 1.2
