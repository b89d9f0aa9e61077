#125 temperature 12.6
#126 text "}"
