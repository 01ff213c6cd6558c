# The food lies in a death zone. Pushing the bar at the near end drags it out.
!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 500
    passMark: 0
    items:
    - !Item
      name: Agent
      positions:
      - !Vector3 {x: 31, y: 0, z: 6}
      rotations: [300]
    - !Item
      name: DeathZone
      positions:
      - !Vector3 {x: 20, y: 0, z: 32}
      rotations: [0]
      sizes:
      - !Vector3 {x: 40, y: 0, z: 16}
    - !Item
      name: UBlock
      positions:
      - !Vector3 {x: 17, y: 0, z: 23}
      rotations: [270]
      sizes:
      - !Vector3 {x: 4, y: 1, z: 9}
    - !Item
      name: GoodGoal
      positions:
      - !Vector3 {x: 19, y: 0, z: 26}
      sizes:
      - !Vector3 {x: 1.2, y: 1.2, z: 1.2}
