worker: shieldwall run
