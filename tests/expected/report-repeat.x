pmustat: note: no catalogue knows the CPU AuthenticAMD-25-1-1; for this CPU's own events and metrics, install Debian's linux-source-6.12 and run `pmustat catalog import /usr/src/linux-source-6.12.tar.xz --name linux`
pmustat: note: this virtual machine has no hardware PMU; enable it (QEMU: -cpu host,pmu=on)
0.77,msec,task-clock,4.46%,771225,100.00,0.046,CPUs utilized
2,,context-switches,19.25%,771225,100.00,1.945,K/sec
0,,cpu-migrations,0.00%,771225,100.00,0.000,/sec
74,,page-faults,0.34%,771225,100.00,95.627,K/sec
<not supported>,,cycles,0.00%,0,100.00,,
<not supported>,,instructions,0.00%,0,100.00,,
<not supported>,,branches,0.00%,0,100.00,,
<not supported>,,branch-misses,0.00%,0,100.00,,
