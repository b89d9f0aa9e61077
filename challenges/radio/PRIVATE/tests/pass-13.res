#251 unknown type 9
noise
lost 1
#253 temperature 12.6
#254 temperature -93.7
#255 unknown type 9
#0 restart
#1 restart
#5 text "mast ok"
#6 temperature -129.0
