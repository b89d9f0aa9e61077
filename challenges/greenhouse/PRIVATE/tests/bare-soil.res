harvested: 0 kg
