---
- topology: racks
  cluster_default: false
  block:
    block_sizes: [2, 4]
    blocks:
      - {block: b0, nodes: "n[01-02]"}
- topology: fabric
  cluster_default: true
  tree:
    switches:
      - switch: core
        children: pod[0-1]
      - switch: pod0
        children: leaf[0-1]
      - switch: pod1
        children: leaf2
      - switch: leaf0
        nodes: n[01-02]
      - switch: leaf1
        nodes: n03
      - switch: leaf2
        nodes: n[04-05]
      - switch: spare
        nodes: n06
