#252 temperature -13.0
#253 temperature -40.9
lost 3
#1 text "dust~ahead"
lost 1
#3 text "dust~ahead"
noise
lost 4
#8 text "dust~ahead"
#9 text "dust~ahead"
lost 3
#13 temperature -76.8
lost 3
#17 unknown type 9
#18 temperature -86.5
