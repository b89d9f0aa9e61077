#252 temperature -44.3
#253 temperature 12.5
#254 unknown type 9
#255 temperature 12.6
lost 1
#1 restart
#1 restart
#5 temperature -71.0
#5 repeated
lost 3
#9 unknown type 9
noise
lost 1
#11 text "dust~ahead"
