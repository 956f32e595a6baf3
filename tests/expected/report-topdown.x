2000000000,,cycles,0,60.00,,
,,,,,12.00,%  frontend_bound (estimated)
,,,,,75.00,%  backend_bound (estimated)
,,,,,60.00,%  backend_l2_miss_bound (estimated)
,,,,,15.00,%  backend_other_bound (estimated)
,,,,,1.30,%  bad_speculation (estimated)
,,,,,11.70,%  retiring (estimated)
1100000000,,instructions,0,60.00,0.55,insn per cycle (estimated)
8700000000,,stall_slot,0,60.00,,
1200000000,,stall_slot_frontend,0,60.00,,
7500000000,,stall_slot_backend,0,60.00,,
1300000000,,op_spec,0,60.00,,
1170000000,,op_retired,0,60.00,,
1200000000,,stall_backend_mem,0,60.00,,
,,,,,,%  frontend_latency_bound (unavailable)
,,,,,,%  frontend_bandwidth_bound (unavailable)
