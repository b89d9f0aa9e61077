noise
#253 restart
#253 temperature -7.9
lost 1
#255 text "dust~ahead"
#0 unknown type 9
#1 text "all well"
lost 1
#3 text "dust~ahead"
#4 unknown type 9
