#253 unknown type 9
#254 text "all well"
#255 temperature -13.0
noise
lost 2
#2 restart
#3 unknown type 9
#3 repeated
#4 restart
#4 temperature -29.1
