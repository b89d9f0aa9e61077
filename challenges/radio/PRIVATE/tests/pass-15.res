#252 temperature 26.8
#253 unknown type 9
#253 repeated
#254 text "mast ok"
noise
lost 4
#3 unknown type 9
#3 repeated
noise
lost 1
#5 restart
#7 temperature 12.5
noise
