#251 temperature -13.0
#252 restart
#253 text "{wind}"
lost 3
#1 temperature -13.1
#2 unknown type 9
noise
