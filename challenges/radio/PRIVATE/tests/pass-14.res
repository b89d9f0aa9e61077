#254 temperature -32.0
#255 temperature 12.6
#255 repeated
#0 text "dust~ahead"
#1 unknown type 9
#2 text "{wind}"
#3 text "dust~ahead"
#3 repeated
#4 temperature -13.1
lost 1
#6 text "mast ok"
noise
