"""The checkpoint from which a run goes on, and its best one."""
