#251 temperature -110.0
#252 restart
#254 temperature -41.5
noise
lost 4
#3 temperature -13.1
#4 restart
#5 unknown type 9
#6 temperature -13.0
