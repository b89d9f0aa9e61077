#253 temperature 1.1
lost 3
#1 text "dust~ahead"
#1 repeated
lost 3
#5 text "dust~ahead"
#5 repeated
#6 unknown type 9
