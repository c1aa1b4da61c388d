<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x3" complete_nodeset="0x3" allowed_cpuset="0xf" allowed_nodeset="0x3">
    <info name="HostName" value="n01"/>
    <object type="Package" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1">
      <object type="NUMANode" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" local_memory="68719476736"/>
      <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-04]">
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[01-02]" pci_busid="0000:00:01.0" pci_type="0604 [1000:0001] [0000:0000] 00" pci_link_speed="32">
          <object type="PCIDev" pci_busid="0000:01:00.0" pci_type="0302 [10de:0001] [0000:0000] 00" pci_link_speed="32">
            <object type="OSDev" name="cuda0" osdev_type="5"/>
            <object type="OSDev" name="opencl0d0" osdev_type="5"/>
            <object type="OSDev" name="nvml0" osdev_type="1" gp_index="900"/>
          </object>
          <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0207 [15b3:0001] [0000:0000] 00" pci_link_speed="32">
            <object type="OSDev" name="ib0" osdev_type="2"/>
            <object type="OSDev" name="mlx5_0" osdev_type="3"/>
          </object>
        </object>
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[03-03]" pci_busid="0000:00:03.0" pci_type="0604 [1000:0001] [0000:0000] 00" pci_link_speed="32">
          <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0302 [10de:0001] [0000:0000] 00" pci_link_speed="32">
            <object type="OSDev" name="nvml1" osdev_type="1" gp_index="901"/>
          </object>
        </object>
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[04-04]" pci_busid="0000:00:04.0" pci_type="0604 [1000:0001] [0000:0000] 00" pci_link_speed="32">
          <object type="PCIDev" pci_busid="0000:04:00.0" pci_type="0300 [1a03:0001] [0000:0000] 00" pci_link_speed="32">
            <object type="OSDev" name="card0" osdev_type="1"/>
          </object>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2" local_memory="68719476736"/>
      <object type="Core" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x2" complete_nodeset="0x2">
        <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x2" complete_nodeset="0x2"/>
      </object>
      <object type="Core" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2">
        <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[80-80]">
        <object type="PCIDev" pci_busid="0000:80:00.0" pci_type="0302 [10de:0001] [0000:0000] 00" pci_link_speed="32"/>
      </object>
    </object>
  </object>
  <distances2 type="OSDev" nbobjs="2" kind="9" name="NVLinkBandwidth" indexing="gp">
    <indexes length="8">900 901 </indexes>
    <u64values length="16">0 50000 50000 0 </u64values>
  </distances2>
</topology>
