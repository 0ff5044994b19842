package source

import (
	"errors"
	"math/big"
	"net/netip"

	"github.com/zclconf/go-cty/cty"
)

var errNoRoom = errors.New("the prefix has no room for that number")

var cidrSubnetFunc = define(func(args []cty.Value) (cty.Value, error) {
	prefix, err := netip.ParsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	newBits, _ := args[1].AsBigFloat().Int64()
	if newBits < 0 || newBits > int64(prefix.Addr().BitLen()-prefix.Bits()) {
		return cty.NilVal, errNoRoom
	}
	address, err := nthAddress(prefix, int(newBits), args[2])
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(netip.PrefixFrom(address, prefix.Bits()+int(newBits)).String()), nil
}, cty.String, cty.Number, cty.Number)

var cidrHostFunc = define(func(args []cty.Value) (cty.Value, error) {
	prefix, err := netip.ParsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	address, err := nthAddress(prefix, prefix.Addr().BitLen()-prefix.Bits(), args[1])
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(address.String()), nil
}, cty.String, cty.Number)

// nthAddress writes a number into the bits that follow the prefix. A negative one counts from the end.
func nthAddress(prefix netip.Prefix, bits int, number cty.Value) (netip.Addr, error) {
	small, _ := number.AsBigFloat().Int64()
	n := big.NewInt(small)
	if small < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	if n.Sign() < 0 || n.BitLen() > bits {
		return netip.Addr{}, errNoRoom
	}
	first := prefix.Masked().Addr().AsSlice()
	n.Lsh(n, uint(prefix.Addr().BitLen()-prefix.Bits()-bits)).Or(n, new(big.Int).SetBytes(first))
	address, _ := netip.AddrFromSlice(n.FillBytes(first))
	return address, nil
}
