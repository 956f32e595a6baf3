1250.50,msec,task-clock,0,100.00,0.500,CPUs utilized
4321,,page-faults,0,100.00,3.455,K/sec
3000000000,,cycles,0,100.00,2.399,GHz
4500000000,,instructions,0,100.00,1.50,insn per cycle
800000000,,branches,0,75.00,639.744,M/sec (estimated)
900000000,,branch-misses,0,75.00,112.50,of all branches (suspect)
<not counted>,,cache-references,0,0.00,,
<not supported>,,cache-misses,0,100.00,,
