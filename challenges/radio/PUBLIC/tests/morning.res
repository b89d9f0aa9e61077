#1 temperature 2.1
#2 temperature 20.0
lost 2
#5 temperature -0.5
#5 repeated
noise
lost 1
#7 text "ok"
