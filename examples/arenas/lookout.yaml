# Eat the yellow food, then climb to the green. A negative number is random.
!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 500
    passMark: 3
    items:
    - !Item
      name: Agent
      positions:
      - !Vector3 {x: 6, y: 0, z: 5}
      rotations: [30]
    - !Item
      name: Wall
      positions:
      - !Vector3 {x: 29, y: 0, z: 30}
      rotations: [0]
      sizes:
      - !Vector3 {x: 8, y: 1.5, z: 8}
      colors:
      - !RGB {r: 90, g: 140, b: 160}
    - !Item
      name: Ramp
      positions:
      - !Vector3 {x: 21, y: 0, z: 30}
      rotations: [270]
      sizes:
      - !Vector3 {x: 4, y: 1.5, z: 8}
      colors:
      - !RGB {r: 190, g: 90, b: 200}
    - !Item
      name: WallTransparent
      positions:
      - !Vector3 {x: 22, y: 0, z: 14}
      rotations: [20]
      sizes:
      - !Vector3 {x: 12, y: 2, z: 0.5}
    - !Item
      name: CylinderTunnel
      positions:
      - !Vector3 {x: 9, y: 0, z: 24}
      rotations: [0]
      sizes:
      - !Vector3 {x: 5, y: 5, z: 7}
      colors:
      - !RGB {r: 150, g: 150, b: 155}
    - !Item
      name: HotZone
      positions:
      - !Vector3 {x: 33, y: 0, z: 13}
      rotations: [0]
      sizes:
      - !Vector3 {x: 10, y: 0, z: 8}
    - !Item
      name: GoodGoalMulti
      positions:
      - !Vector3 {x: -1, y: 0, z: 8}
      - !Vector3 {x: 9, y: 0, z: 24}
      sizes:
      - !Vector3 {x: 1, y: 1, z: 1}
      - !Vector3 {x: 1, y: 1, z: 1}
    - !Item
      name: GoodGoal
      positions:
      - !Vector3 {x: 30, y: 1.5, z: 30}
      sizes:
      - !Vector3 {x: 2, y: 2, z: 2}
