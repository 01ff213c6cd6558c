# Two levels of our own, with a quicker skiff. Generated levels follow them.
skiff:
  speed: 150
flitter:
  drain: 6
levels:
  - start: [80, 240]
    beacons: [[320, 80], [560, 240], [320, 400]]
    islets: [[320, 240, 56]]
    creatures: {flitter: 6, shellback: 1}
  - start: [320, 420]
    beacons: [[90, 80], [550, 80]]
    islets: [[150, 240, 48], [235, 240, 48], [405, 240, 48], [490, 240, 48]]
    current: {whirl: 25}
    creatures: {flitter: 8, puffcap: 3, reedpipe: 2, haar: 1}
    budget: 30
    pace: 0.8
