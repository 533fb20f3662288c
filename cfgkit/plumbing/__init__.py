"""What any feature may need, and none owns."""
