92.74,msec,task-clock,92743216,100.00,0.985,CPUs utilized
92715288,,cycles,92743216,100.00,1.000,GHz
,,,,,0.50,insn per cycle  ipc
,,,,,0.50,insn per cycle  ipc [cortex-a53]
,,,,,0.50,insn per cycle  ipc [cortex-a73]
,,,,,2.00,cycles per insn  cpi
,,,,,2.00,cycles per insn  cpi [cortex-a53]
,,,,,2.00,cycles per insn  cpi [cortex-a73]
,,,,,0.00,insn per cycle  speculative_ipc (suspect)
,,,,,0.00,insn per cycle  speculative_ipc [cortex-a73] (suspect)
46357644,,instructions,92743216,100.00,0.50,insn per cycle
0,,INST_SPEC,45348464,100.00,,(suspect)
