conda terraform terraform=1.15.5 opentofu=1.11.5
