#255 temperature 0.1
#0 temperature 0.2
lost 254
#255 temperature 0.3
