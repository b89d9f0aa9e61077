noise
#249 text "{wind}"
#250 temperature 12.6
#251 temperature 12.5
#252 temperature -19.0
#253 temperature 12.5
lost 3
#1 text "mast ok"
lost 1
#3 text "mast ok"
lost 3
#7 restart
#8 text "all well"
#9 temperature -92.1
