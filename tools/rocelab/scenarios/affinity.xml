<!-- SPDX-License-Identifier: GPL-2.0 -->
<!-- The server of the scenario "affinity", which nobody should build. -->
<system version="1">
  <cpu numaid="0" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="106">
    <!-- GPU0 and its NIC -->
    <pci busid="0000:10:00.0" class="0x060400" link_speed="16 GT/s" link_width="16">
      <pci busid="0000:11:00.0" class="0x030200" link_speed="16 GT/s" link_width="16">
        <gpu dev="0" sm="80"><nvlink target="0000:81:00.0" count="12" tclass="0x030200"/></gpu>
      </pci>
      <pci busid="0000:12:00.0" class="0x020700" link_speed="16 GT/s" link_width="16"/>
    </pci>
    <!-- GPU1 and GPU2, each with a NIC -->
    <pci busid="0000:20:00.0" class="0x060400" link_speed="16 GT/s" link_width="16">
      <pci busid="0000:21:00.0" class="0x030200" link_speed="16 GT/s" link_width="16"/>
      <pci busid="0000:22:00.0" class="0x030200" link_speed="16 GT/s" link_width="16"/>
      <pci busid="0000:23:00.0" class="0x020700" link_speed="16 GT/s" link_width="16"/>
      <pci busid="0000:24:00.0" class="0x020700" link_speed="16 GT/s" link_width="16"/>
    </pci>
    <!-- GPU3 and GPU4 share one -->
    <pci busid="0000:30:00.0" class="0x060400" link_speed="16 GT/s" link_width="16">
      <pci busid="0000:31:00.0" class="0x030200" link_speed="16 GT/s" link_width="16"/>
      <pci busid="0000:32:00.0" class="0x030200" link_speed="16 GT/s" link_width="16"/>
      <pci busid="0000:33:00.0" class="0x020700" link_speed="16 GT/s" link_width="16"/>
    </pci>
    <!-- GPU5 and its NIC -->
    <pci busid="0000:40:00.0" class="0x060400" link_speed="16 GT/s" link_width="16">
      <pci busid="0000:41:00.0" class="0x030200" link_speed="16 GT/s" link_width="16"/>
      <pci busid="0000:42:00.0" class="0x020700" link_speed="16 GT/s" link_width="16"/>
    </pci>
  </cpu>
  <cpu numaid="1" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="106">
    <!-- GPU6 has NVLinks to GPU0, and GPU7 has none -->
    <pci busid="0000:81:00.0" class="0x030200" link_speed="16 GT/s" link_width="16"/>
    <pci busid="0000:82:00.0" class="0x030200" link_speed="16 GT/s" link_width="16"/>
  </cpu>
</system>
