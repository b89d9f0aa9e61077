#40 temperature 1.0
#41 restart
#90 temperature 1.2
#91 unknown type 7
