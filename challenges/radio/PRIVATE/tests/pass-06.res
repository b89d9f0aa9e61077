#252 unknown type 9
#253 temperature -45.3
lost 3
#1 temperature -13.1
#2 unknown type 9
lost 1
#4 unknown type 9
noise
lost 2
#7 restart
#8 temperature -80.9
lost 3
#12 restart
#13 text "dust~ahead"
#13 repeated
noise
