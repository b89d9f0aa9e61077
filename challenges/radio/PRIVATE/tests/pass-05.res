#252 temperature -56.4
noise
lost 5
#2 temperature -39.2
#2 repeated
#3 text "mast ok"
#4 restart
noise
#6 restart
#10 text "all well"
