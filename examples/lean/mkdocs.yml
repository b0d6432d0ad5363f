site_name: Proofs
plugins: [verified-measures]
